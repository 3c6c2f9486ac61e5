import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import { knowledgeDocuments as documents, knowledgePassages as passages } from '../schema/knowledge.ts';
import type { Store } from '../store.ts';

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

/** The one query that is written for each engine: the `document_id`, `position` and `cost` of the best passages. */
const BEST: Record<Store['dialect'], (search: Search) => SQL> = {
  sqlite({ folderIds, terms, needs, limit }) {
    const query = terms.map((term) => `"${term}"`).join(needs === 'all' ? ' AND ' : ' OR ');
    // "cross" keeps the planner from starting at the passages, and asking the index about each one.
    return sql`select document_id, position, cost from (
      select serial as found, bm25(knowledge_search) as cost
      from knowledge_search cross join ${passages} on serial = knowledge_search.rowid
      where knowledge_search match ${query} and ${inArray(passages.folderId, folderIds)}
      order by cost limit ${limit}
    ) cross join ${passages} on serial = found`;
  },
  postgres({ folderIds, terms, needs, limit }) {
    const query = terms.map((term) => `'${term}'`).join(needs === 'all' ? ' & ' : ' | ');
    return sql`select document_id, position, -ts_rank(lexemes, query) as cost
      from ${passages}, to_tsquery('english', ${query}) as query
      where lexemes @@ query and ${inArray(passages.folderId, folderIds)}
      order by cost limit ${limit}`;
  },
};

/** Best first. */
export async function searchPassages({ db, dialect }: Store, search: Search): Promise<Found[]> {
  const { folderId, position, place, text } = passages;
  return db
    .select({ folderId, document: documents.name, position, place, text })
    .from(passages)
    .innerJoin(
      sql`(${BEST[dialect](search)}) as best`,
      and(eq(passages.documentId, sql`best.document_id`), eq(position, sql`best.position`)),
    )
    .innerJoin(documents, eq(documents.id, passages.documentId))
    .orderBy(sql`best.cost`, documents.name, position);
}
