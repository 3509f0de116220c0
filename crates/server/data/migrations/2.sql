ALTER TABLE users ADD COLUMN storage_bytes INTEGER;
PRAGMA user_version = 2;
