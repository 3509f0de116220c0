ALTER TABLE users ADD COLUMN storage_bytes bigint;

DROP TRIGGER revision ON users;
CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE OF runs_per_minute, tokens_per_day, storage_bytes ON users
EXECUTE FUNCTION revise();
