CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2c13202aa001pdOXD7NafnNIFB','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537609898,1798537617819,'{"role":"user","time":{"created":1798537609898},"agent":"build","model":{"providerID":"mock","modelID":"mock"},"summary":{"diffs":[{"file":"b.py","patch":"Index: b.py\n===================================================================\n--- b.py\t\n+++ b.py\t\n@@ -0,0 +1,1 @@\n+x\n\\ No newline at end of file\n","additions":1,"deletions":0,"status":"added"}]}}');
INSERT INTO "message" VALUES('msg_2c1320e9c001uNJXaZT1IoQ5xh','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537612956,1798537615939,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537612956,"completed":1798537615932},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321a4c001WNW4Gyr5h7nQ01','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537615948,1798537616199,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537615948,"completed":1798537616195},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321b4f001QmFFRj2fp6e8lN','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616208,1798537616598,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537616208,"completed":1798537616596},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321cdd001B7OjeGAy9iSFkI','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616605,1798537616865,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537616605,"completed":1798537616863},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321de80016nlGCqI2levB9r','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616872,1798537617645,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537616872,"completed":1798537617644},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321e7c001mhUmsH4ciR8O95','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617020,1798537617777,'{"role":"user","time":{"created":1798537617020},"agent":"general","model":{"providerID":"mock","modelID":"mock"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c1321eb100106gZuTR6a7TDoL','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617073,1798537617305,'{"parentID":"msg_2c1321e7c001mhUmsH4ciR8O95","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537617073,"completed":1798537617304},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c1321fa0001pTdJW1S45wenvo','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617313,1798537617542,'{"parentID":"msg_2c1321e7c001mhUmsH4ciR8O95","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537617313,"completed":1798537617541},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2c13220f4001OcJuHTLWLdhQ95','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537617652,1798537617928,'{"parentID":"msg_2c13202aa001pdOXD7NafnNIFB","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock","providerID":"mock","time":{"created":1798537617652,"completed":1798537617920},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2c13202c2001Rj8Gbv6zffniHt','msg_2c13202aa001pdOXD7NafnNIFB','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537609945,1798537609956,'{"type":"text","text":"\"hello prompt\""}');
INSERT INTO "part" VALUES('prt_2c13202c2001Rj8Gbv6zffniHta','msg_2c13202aa001pdOXD7NafnNIFB','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537609957,1798537609964,'{"type":"text","text":"CTX_p_","synthetic":true}');
INSERT INTO "part" VALUES('prt_2c13217d000130a5hJIrtbzISC','msg_2c1320e9c001uNJXaZT1IoQ5xh','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537615313,1798537615771,'{"type":"tool","tool":"bash","callID":"call_b9a48cc4d01b41c8969e5d1d3b514ed4","state":{"status":"completed","input":{"command":"ls nope","description":"d"},"output":"ls: cannot access ''nope'': No such file or directory\n\nCTX_t_","metadata":{"output":"ls: cannot access ''nope'': No such file or directory\n","exit":2,"truncated":false},"title":"ls nope","time":{"start":1798537615357,"end":1798537615761}}}');
INSERT INTO "part" VALUES('prt_2c1321ac3001GjnVTkzRNQbgZp','msg_2c1321a4c001WNW4Gyr5h7nQ01','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616067,1798537616113,'{"type":"tool","tool":"bash","callID":"call_3aee1bad96b44fcda5610f8cdda49cfc","state":{"status":"error","input":{"command":"touch forbid","description":"d"},"error":"WALRUS","time":{"start":1798537616090,"end":1798537616112}}}');
INSERT INTO "part" VALUES('prt_2c1321bda0017HIprTjMA5TFzN','msg_2c1321b4f001QmFFRj2fp6e8lN','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616346,1798537616408,'{"type":"tool","tool":"write","callID":"call_ef81aa4c786d42bca11bbab6e806b240","state":{"status":"completed","input":{"filePath":"/home/dev/shop/b.py","content":"x"},"output":"Wrote file successfully.\nCTX_t_","metadata":{"diagnostics":{},"filepath":"/home/dev/shop/b.py","exists":false,"truncated":false},"title":"b.py","time":{"start":1798537616378,"end":1798537616402}}}');
INSERT INTO "part" VALUES('prt_2c1321cc3001C0wEZ6bJgKDf94','msg_2c1321b4f001QmFFRj2fp6e8lN','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616580,1798537616584,'{"type":"patch","hash":"03236b531160cfb94b9c938c825987ea6387fb12","files":["/home/dev/shop/b.py"]}');
INSERT INTO "part" VALUES('prt_2c1321d62001Gmvy6q675NlLVP','msg_2c1321cdd001B7OjeGAy9iSFkI','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616751,1798537616790,'{"type":"tool","tool":"read","callID":"call_3d2548c30eb44b42b4cd63f264b4db9d","state":{"status":"error","input":{"filePath":"/home/dev/shop/zz.py"},"error":"File not found: /home/dev/shop/zz.py","time":{"start":1798537616766,"end":1798537616789}}}');
INSERT INTO "part" VALUES('prt_2c1321e62001LSiCE9oPHBKt5v','msg_2c1321de80016nlGCqI2levB9r','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537616994,1798537617563,'{"type":"tool","tool":"task","callID":"call_70e6349be63d487d80f0e7bd9a56636d","state":{"status":"completed","input":{"description":"d","prompt":"sub brief","subagent_type":"general"},"output":"<task id=\"ses_d3ecde191ffeLHb8CznDOLc6UG\" state=\"completed\">\n<task_result>\nsub done\n</task_result>\n</task>\nCTX_t_","metadata":{"parentSessionId":"ses_d3ecdfe8dffeBdZcJCOiXXblmI","sessionId":"ses_d3ecde191ffeLHb8CznDOLc6UG","model":{"modelID":"mock","providerID":"mock"},"truncated":false},"title":"d","time":{"start":1798537617011,"end":1798537617560}}}');
INSERT INTO "part" VALUES('prt_2c1321e87001smb71umpHgSvnj','msg_2c1321e7c001mhUmsH4ciR8O95','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617037,1798537617038,'{"type":"text","text":"sub brief"}');
INSERT INTO "part" VALUES('prt_2c1321e87001smb71umpHgSvnja','msg_2c1321e7c001mhUmsH4ciR8O95','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617045,1798537617055,'{"type":"text","text":"CTX_p_","synthetic":true}');
INSERT INTO "part" VALUES('prt_2c1321f0600103SHNaUPSogF1U','msg_2c1321eb100106gZuTR6a7TDoL','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617158,1798537617213,'{"type":"tool","tool":"bash","callID":"call_036f25900d5147dba1038389de1cd34b","state":{"status":"completed","input":{"command":"echo sub","description":"d"},"output":"sub\n\nCTX_t_","metadata":{"output":"sub\n","exit":0,"truncated":false},"title":"echo sub","time":{"start":1798537617168,"end":1798537617212}}}');
INSERT INTO "part" VALUES('prt_2c1321ff5001uBx0IK5oRmMycL','msg_2c1321fa0001pTdJW1S45wenvo','ses_d3ecde191ffeLHb8CznDOLc6UG',1798537617397,1798537617407,'{"type":"text","text":"sub done","time":{"start":1798537617397,"end":1798537617402}}');
INSERT INTO "part" VALUES('prt_2c1322141001uKItbASsNu78UR','msg_2c13220f4001OcJuHTLWLdhQ95','ses_d3ecdfe8dffeBdZcJCOiXXblmI',1798537617729,1798537617755,'{"type":"text","text":"All done.","time":{"start":1798537617729,"end":1798537617752}}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d3ecdfe8dffeBdZcJCOiXXblmI','global',NULL,NULL,'glowing-meadow','/home/dev/shop','','Title','1.19.5',NULL,0,0,0,NULL,NULL,0.0,6,6,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"mock","providerID":"mock","variant":"default"}',1798537609607,1798537617939,NULL,NULL);
INSERT INTO "session" VALUES('ses_d3ecde191ffeLHb8CznDOLc6UG','global',NULL,'ses_d3ecdfe8dffeBdZcJCOiXXblmI','playful-forest','/home/dev/shop','','d (@general subagent)','1.19.5',NULL,0,0,0,NULL,NULL,0.0,2,2,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"},{"permission":"task","pattern":"*","action":"deny"}]','general','{"id":"mock","providerID":"mock","variant":"default"}',1798537617006,1798537617576,NULL,NULL);
