CREATE VIRTUAL TABLE `knowledge_search` USING fts5(`terms`, content='knowledge_passages', content_rowid='serial', tokenize='porter ascii');
--> statement-breakpoint
CREATE TRIGGER `knowledge_search_add` AFTER INSERT ON `knowledge_passages` BEGIN
	INSERT INTO `knowledge_search` (`rowid`, `terms`) VALUES (new.`serial`, new.`terms`);
END;
--> statement-breakpoint
CREATE TRIGGER `knowledge_search_remove` AFTER DELETE ON `knowledge_passages` BEGIN
	INSERT INTO `knowledge_search` (`knowledge_search`, `rowid`, `terms`) VALUES ('delete', old.`serial`, old.`terms`);
END;
