CREATE TABLE tool_logs (
    seq             INTEGER PRIMARY KEY, -- the order in which calls ended
    time            TEXT GENERATED ALWAYS AS (strftime('%Y-%m-%dT%H:%M:%fZ', started_ms / 1000.0, 'unixepoch')),
    started_ms      INTEGER NOT NULL,    -- since 1970
    tool_name       TEXT NOT NULL,
    is_known        INTEGER NOT NULL,    -- 0 if a model invented the name
    status          TEXT NOT NULL,       -- success, partial, degraded, truncated or failed
    error_type      TEXT,
    caused_by       TEXT,                -- the innermost nested tool whose failure led to this one
    retry_count     INTEGER NOT NULL,
    retry_ms        REAL NOT NULL,       -- in attempts that were retried, and the waits after them
    duration_ms     REAL NOT NULL,       -- REAL, so that a ratio of sums is not rounded down to 0
    fallback_used   TEXT,                -- the fallback that answered, or 'cache'
    outcome_unknown INTEGER NOT NULL,
    late_result     TEXT,                -- how a write ended after its call: success, or an error_type
    id              TEXT NOT NULL,
    parent_id       TEXT,
    trace_id        TEXT NOT NULL,
    call_id         TEXT,                -- the host's or the model's
    tenant          TEXT,
    user_id         TEXT,
    conversation_id TEXT,
    is_background   INTEGER NOT NULL,
    error_code      TEXT,
    error_message   TEXT,
    error_chain     TEXT,                -- this and the next four are JSON arrays, or NULL where empty
    parameters      TEXT,
    repairs         TEXT,
    missing         TEXT,
    attempts        TEXT,
    user_message    TEXT,
    model_reply     TEXT
);
CREATE INDEX tool_logs_by_time ON tool_logs (started_ms);
CREATE INDEX tool_logs_by_trace ON tool_logs (trace_id);
CREATE INDEX tool_logs_unanswered ON tool_logs (conversation_id)
    WHERE conversation_id IS NOT NULL AND parent_id IS NULL AND model_reply IS NULL;

-- Records that never reached tool_logs.
CREATE TABLE tool_log_gaps (
    minute_ms INTEGER PRIMARY KEY, -- the start of the minute in which they were counted
    dropped   INTEGER NOT NULL
);

-- One row. It is in the file so that a program that only adds to a log cannot prune it by limits of its own.
CREATE TABLE tool_log_retention (
    max_age_ms  INTEGER NOT NULL,
    max_records INTEGER NOT NULL
);
