import { and, count, eq, inArray, type SQL, sql } from 'drizzle-orm';
import { knowledgeDocuments as documents, knowledgePassages as passages } from '../schema/knowledge.ts';
import type { Dialect, Store } from '../store.ts';

/** Bounds a search's time. Words that match more passages than this say little about which is best. */
const MAX_RANKED = 8000;

export interface Search {
  folderIds: string[];
  /** Made of letters and digits alone, so that neither engine can take one for an operator. */
  terms: string[];
  needs: 'all' | 'any';
  limit: number;
}

export interface Found {
  folderId: string;
  document: string;
  position: number;
  place: string;
  text: string;
}

interface Engine {
  /** From `from` on, the query that finds the matching passages. */
  matching(search: Search): SQL;
  /** What identifies a passage, and a `cost` that is lower for a better match. */
  ranked: SQL;
  /** Finds a passage again by what `ranked` selected. */
  isRanked: SQL;
}

/** The only SQL that is written for each engine. */
const ENGINES: Record<Dialect, Engine> = {
  sqlite: {
    matching({ folderIds, terms, needs }) {
      const query = terms.map((term) => `"${term}"`).join(needs === 'all' ? ' AND ' : ' OR ');
      // "cross" and "+" keep the planner to one look-up for each match.
      return sql`from knowledge_search cross join ${passages} on serial = knowledge_search.rowid
        where knowledge_search match ${query} and +${inArray(passages.folderId, folderIds)}
        order by knowledge_search.rowid desc`;
    },
    ranked: sql`serial, bm25(knowledge_search) as cost`,
    isRanked: sql`${passages.serial} = best.serial`,
  },
  postgres: {
    matching({ folderIds, terms, needs }) {
      const query = terms.map((term) => `'${term}'`).join(needs === 'all' ? ' & ' : ' | ');
      return sql`from ${passages}, to_tsquery('english', ${query}) as query
        where lexemes @@ query and ${inArray(passages.folderId, folderIds)}`;
    },
    ranked: sql`document_id, position, -ts_rank(lexemes, query) as cost`,
    isRanked: sql`${passages.documentId} = best.document_id and ${passages.position} = best.position`,
  },
};

/** Best first. */
export async function searchPassages({ db, dialect }: Store, search: Search): Promise<Found[]> {
  const engine = ENGINES[dialect];
  const { folderId, position, place, text } = passages;
  const ranked = sql`select ${engine.ranked} ${engine.matching(search)} limit ${MAX_RANKED}`;
  return db
    .select({ folderId, document: documents.name, position, place, text })
    .from(sql`(select * from (${ranked}) as ranked order by cost limit ${search.limit}) as best`)
    .crossJoin(passages)
    .crossJoin(documents)
    .where(and(engine.isRanked, eq(documents.id, passages.documentId)))
    .orderBy(sql`best.cost`, documents.name, position);
}

/** It stops counting at the search's limit. */
export async function countPassages({ db, dialect }: Store, search: Search): Promise<number> {
  const found = sql`(select 1 ${ENGINES[dialect].matching(search)} limit ${search.limit}) as found`;
  return (await db.select({ count: count() }).from(found))[0]?.count ?? 0;
}
