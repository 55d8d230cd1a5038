CREATE TABLE leaves (
    position INTEGER PRIMARY KEY,
    plan     TEXT NOT NULL,
    id       TEXT NOT NULL,
    -- Clients read shown alone, which is small whatever the prompt's size.
    shown    TEXT NOT NULL,
    whole    TEXT NOT NULL,
    UNIQUE (plan, id)
);
