BEGIN TRANSACTION;
CREATE TABLE scan (id INTEGER PRIMARY KEY, name TEXT, data BLOB);
INSERT INTO "scan" VALUES(2,'Bo',NULL);
INSERT INTO "scan" VALUES(3,'Eve',X'01');
CREATE TABLE thinkingbox_backup (part TEXT PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO "thinkingbox_backup" VALUES('format','1');
INSERT INTO "thinkingbox_backup" VALUES('start','{"columns": {"scan": ["id", "name", "data"]}, "tables": {"scan": [[1, "Ada", {"\u0000bytes": "00ff"}], [2, "Bo", null]]}, "sequences": {}}');
INSERT INTO "thinkingbox_backup" VALUES('seen','{"scan": [[2, "Bo", null], [3, "Eve", {"\u0000bytes": "01"}]]}');
COMMIT;
