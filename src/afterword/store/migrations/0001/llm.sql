-- Local: what the optional LLM has cost, by UTC day.
CREATE TABLE llm_spending (
    day TEXT NOT NULL,
    task TEXT NOT NULL,
    calls INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (day, task)
) WITHOUT ROWID;
