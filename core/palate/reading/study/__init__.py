"""Last stage: the tables joined into a study."""
