"""New people and later waves, against the groups as they stand."""
