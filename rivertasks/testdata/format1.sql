-- Format 1, as a replica left it in SQLite when it was killed. This file must never change.
-- It goes on River's tables at version 8. The ids and times were made plain, so that no
-- task expires before 2100.

CREATE TABLE mcproc_format (version integer NOT NULL);
CREATE TABLE mcproc_task (
	queue       text NOT NULL,
	id          text NOT NULL,
	stage       text NOT NULL,
	revision    bigint NOT NULL,
	expires_ms  bigint NOT NULL,
	job_id      bigint NOT NULL,
	lease_ms    bigint,
	failures    integer NOT NULL DEFAULT 0,
	user_sha256 blob NOT NULL,
	user_id     blob,
	state       blob,
	input       blob,
	result      blob,
	PRIMARY KEY (queue, id)
);
CREATE INDEX mcproc_task_unfinished ON mcproc_task (queue, user_sha256, expires_ms) WHERE stage <> 'finished';
CREATE INDEX mcproc_task_runnable ON mcproc_task (queue, job_id) WHERE stage = 'runnable';
CREATE INDEX mcproc_task_expiry ON mcproc_task (expires_ms);
INSERT INTO mcproc_format (version) VALUES (1);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'QUEUEDAAAAAAAAAAAAAAAAAAAA', 'runnable', 1, 4102444800000, 1, NULL, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"charge","status":"working","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28"}' AS blob),
	CAST('{"key":"queued"}' AS blob),
	NULL
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'REPEATABLEAAAAAAAAAAAAAAAA', 'runnable', 3, 4102444800000, 2, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"report","status":"working","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","progress":{"done":1,"total":2,"message":"at the gate of first"},"run":1,"running":true}' AS blob),
	CAST('{"key":"repeatable"}' AS blob),
	NULL
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'UNREPEATABLEAAAAAAAAAAAAAA', 'runnable', 3, 4102444800000, 3, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"charge","status":"working","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","progress":{"done":1,"total":2,"message":"at the gate of first"},"run":1,"running":true}' AS blob),
	CAST('{"key":"unrepeatable"}' AS blob),
	NULL
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'WAITINGAAAAAAAAAAAAAAAAAAA', 'waiting', 3, 4102444800000, 4, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"approve","status":"input_required","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","run":1,"questions":{"approval":{"message":"Approve waiting?","form":{"properties":{"note":{"type":"string"}},"type":"object","required":["note"]}}}}' AS blob),
	CAST('{"key":"waiting"}' AS blob),
	NULL
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'COMPLETEDAAAAAAAAAAAAAAAAA', 'finished', 3, 4102444800000, 5, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"charge","status":"completed","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","run":1}' AS blob),
	NULL,
	CAST('{"content":[{"type":"text","text":"{\"key\":\"completed\",\"replica\":\"first\",\"user\":\"ada\"}"}],"structuredContent":{"key":"completed","replica":"first","user":"ada"},"resultType":"complete"}' AS blob)
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'CANCELLEDAAAAAAAAAAAAAAAAA', 'finished', 3, 4102444800000, 6, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"charge","status":"cancelled","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","run":1}' AS blob),
	NULL,
	NULL
);

INSERT INTO mcproc_task VALUES (
	'mcproc_default', 'FAILEDAAAAAAAAAAAAAAAAAAAA', 'finished', 4, 4102444800000, 7, 1767225615000, 0,
	unhex('FDEE430D40BD57DEEAC186CD9790033D0F06F909A8806E7CE6E717AB7C7D5029'), CAST('ada' AS blob),
	CAST('{"version":1,"tool":"charge","status":"failed","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z","scopes":["work"],"forms":"2026-07-28","progress":{"message":"The server stopped while the call was running. It may have had its effect, so check before you repeat it."},"run":1,"crashes":1,"interrupted":true}' AS blob),
	NULL,
	CAST('{"code":-32603,"message":"The server stopped while the call was running. It may have had its effect, so check before you repeat it."}' AS blob)
);

-- These get the ids 1 to 3. The jobs of the other tasks have been deleted.
INSERT INTO river_job (queue, kind, args, max_attempts, state, attempt, attempted_at) VALUES
	('mcproc_default', 'mcproc_task', jsonb('{"task":"QUEUEDAAAAAAAAAAAAAAAAAAAA"}'), 1, 'available', 0, NULL),
	('mcproc_default', 'mcproc_task', jsonb('{"task":"REPEATABLEAAAAAAAAAAAAAAAA"}'), 1, 'running', 1, '2026-01-01 00:00:00.000'),
	('mcproc_default', 'mcproc_task', jsonb('{"task":"UNREPEATABLEAAAAAAAAAAAAAA"}'), 1, 'running', 1, '2026-01-01 00:00:00.000');
