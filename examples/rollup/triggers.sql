-- The triggers of both rollup recipes. They keep daily_users equal to a rollup of the table events,
-- which may be partitioned. The recipe supplies add_users(day, sketch) and rebuild(days).

CREATE FUNCTION follow_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    days date[];
BEGIN
    CALL refuse_inheritance(TG_RELID);
    IF TG_OP = 'INSERT' THEN
        -- In order, so that concurrent statements lock rows in one order.
        PERFORM add_users(day, hll_agg(user_id)) FROM new_events GROUP BY day ORDER BY day;
        RETURN NULL;
    END IF;

    -- Nothing can be taken out of a bitmap, so a day that lost an event is built again.
    days := ARRAY(SELECT DISTINCT day FROM old_events);
    IF TG_OP = 'UPDATE' THEN
        days := days || ARRAY(SELECT DISTINCT day FROM new_events);
    END IF;
    IF days <> '{}' THEN
        CALL rebuild(days);

        -- DETACH CONCURRENTLY hides a partition at once, so the rebuild may have missed its events.
        IF EXISTS (SELECT FROM pg_inherits
                   WHERE inhdetachpending AND inhrelid IN (SELECT event_tables())) THEN
            RAISE 'cannot change events while one of their partitions is being detached'
            USING ERRCODE = 'object_in_use', HINT = 'Try again once it is detached.';
        END IF;
    END IF;
    RETURN NULL;
END $$;

-- A day whose events were dropped can still get late ones. Rebuilding it from those alone would
-- lose its count. A STABLE trigger sees both tables as they were before the statement.
CREATE FUNCTION protect_expired_days() RETURNS trigger STABLE LANGUAGE plpgsql AS $$
DECLARE
    days date[] := ARRAY(SELECT DISTINCT day FROM old_events);
    expired date;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        days := days || ARRAY(SELECT DISTINCT day FROM new_events);
    END IF;
    SELECT day INTO expired
    FROM daily_users d, LATERAL (SELECT hll_agg(user_id) FROM events WHERE day = d.day) e (present)
    WHERE day = ANY (days) AND users || present IS DISTINCT FROM present;
    IF FOUND THEN
        RAISE 'cannot change the events of %, since its rollup counts events that are gone', expired
        USING ERRCODE = 'object_not_in_prerequisite_state',
              HINT = format('To count only what remains, run CALL rebuild(%L).', ARRAY[expired]);
    END IF;
    RETURN NULL;
END $$;

-- The table and its partitions. pg_partition_tree() would lock them all.
CREATE FUNCTION event_tables() RETURNS SETOF regclass STABLE LANGUAGE sql AS $$
    WITH RECURSIVE tree (t) AS (
        SELECT 'events'::regclass::oid
        UNION ALL
        SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = t
    ) TABLE tree
$$;

-- A statement fires only the statement triggers of the table that it names. So this gives every
-- partition its own, counts the events that it already has, and lets go of detached ones.
CREATE PROCEDURE follow_tables() LANGUAGE plpgsql AS $$
DECLARE
    t regclass;
    trigger_name name;
BEGIN
    CALL need_read_committed();
    CALL refuse_inheritance('events'::regclass);
    IF EXISTS (SELECT FROM pg_inherits WHERE inhrelid = 'events'::regclass) THEN
        RAISE 'the rollup cannot follow a table that has a parent'
        USING ERRCODE = 'feature_not_supported', HINT = 'Put the triggers on the parent instead.';
    END IF;

    FOR t, trigger_name IN
        SELECT tgrelid, tgname FROM pg_trigger
        WHERE tgfoid IN ('follow_events'::regproc, 'protect_expired_days'::regproc)
          AND tgrelid NOT IN (SELECT event_tables())
    LOOP
        EXECUTE format('DROP TRIGGER %I ON %s', trigger_name, t);
    END LOOP;

    FOR t IN
        SELECT event_tables() EXCEPT SELECT tgrelid FROM pg_trigger WHERE tgname = 'rollup_insert'
    LOOP
        EXECUTE format($sql$
            CREATE TRIGGER rollup_insert AFTER INSERT ON %1$s
                REFERENCING NEW TABLE new_events EXECUTE FUNCTION follow_events();
            CREATE TRIGGER rollup_update AFTER UPDATE ON %1$s
                REFERENCING OLD TABLE old_events NEW TABLE new_events
                EXECUTE FUNCTION follow_events();
            CREATE TRIGGER rollup_delete AFTER DELETE ON %1$s
                REFERENCING OLD TABLE old_events EXECUTE FUNCTION follow_events();
            CREATE TRIGGER rollup_check_update AFTER UPDATE ON %1$s
                REFERENCING OLD TABLE old_events NEW TABLE new_events
                EXECUTE FUNCTION protect_expired_days();
            CREATE TRIGGER rollup_check_delete AFTER DELETE ON %1$s
                REFERENCING OLD TABLE old_events EXECUTE FUNCTION protect_expired_days();
            $sql$, t);

        IF pg_relation_size(t) > 0 THEN
            LOCK TABLE ONLY events IN SHARE MODE;  -- a running rebuild would miss these events
            EXECUTE format('SELECT add_users(day, hll_agg(user_id)) FROM ONLY %s
                            GROUP BY day ORDER BY day', t);
        END IF;
    END LOOP;
END $$;

-- At a stricter level, the snapshot could miss events or partitions that others have added since.
CREATE PROCEDURE need_read_committed() LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'this change to the rollup needs READ COMMITTED'
        USING ERRCODE = 'invalid_transaction_state';
    END IF;
END $$;

-- Nothing would give a new child the triggers, so rows written straight to it would go uncounted.
CREATE PROCEDURE refuse_inheritance(t oid) LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_class JOIN pg_inherits ON inhparent = oid
               WHERE oid = t AND relkind = 'r') THEN
        RAISE 'the rollup cannot follow a table that has inheritance children'
        USING ERRCODE = 'feature_not_supported', HINT = 'Use PARTITION BY instead.';
    END IF;
END $$;

-- Does nothing for a command on any other table. It runs for every role, so the casts to oid leave
-- no room for someone's own = operator to be a better match.
CREATE FUNCTION follow_partitions() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands()
               JOIN pg_trigger ON tgrelid = ANY (ARRAY(
                   SELECT pg_partition_root(objid::regclass)::oid
                   UNION ALL SELECT inhrelid FROM pg_inherits WHERE inhparent = objid))
               WHERE classid = 'pg_class'::regclass::oid AND tgname = 'rollup_insert') THEN
        CALL follow_tables();
    END IF;
END $$;

-- One block, so that no trigger is left if a step fails.
DO $$
DECLARE
    path text := (SELECT string_agg(quote_ident(s), ', ') FROM unnest(current_schemas(false)) s);
    routine regproc;
BEGIN
    -- Whoever calls these, they must find the same tables, and see all their rows or fail.
    FOREACH routine IN ARRAY
        '{follow_events, protect_expired_days, follow_partitions, rebuild}'::regproc[]
    LOOP
        EXECUTE format('ALTER ROUTINE %s SET search_path = %s, pg_temp SET row_security = off',
                       routine, path);
    END LOOP;

    IF pg_partition_root('events') IS NOT NULL THEN
        CREATE EVENT TRIGGER follow_partitions ON ddl_command_end  -- needs a superuser
        WHEN TAG IN ('CREATE TABLE', 'CREATE FOREIGN TABLE', 'CREATE SCHEMA', 'ALTER TABLE')
        EXECUTE FUNCTION follow_partitions();
    ELSE
        -- Writes to a parent would bypass the triggers. This one never fires, but PostgreSQL lets
        -- no table have both a parent and a row trigger with a transition table.
        CREATE TRIGGER rollup_needs_no_parent AFTER DELETE ON events
        REFERENCING OLD TABLE old_events FOR EACH ROW WHEN (false) EXECUTE FUNCTION follow_events();
    END IF;
    CALL follow_tables();
END $$;
