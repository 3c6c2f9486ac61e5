ALTER TABLE "knowledge_passages" ADD COLUMN "lexemes" tsvector GENERATED ALWAYS AS (to_tsvector('english', "terms")) STORED;
--> statement-breakpoint
CREATE INDEX "knowledge_search" ON "knowledge_passages" USING gin ("lexemes");
