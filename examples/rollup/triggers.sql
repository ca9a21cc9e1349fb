-- The triggers of both rollup recipes. They keep daily_users equal to a rollup of the table events,
-- which may be partitioned. The recipe supplies add_users(day, sketch) and rebuild(days).

CREATE FUNCTION follow_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    days date[];
BEGIN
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

-- A statement fires only the statement triggers of the table that it names. So this gives every
-- partition its own, counts the events that it already has, and lets go of detached ones.
CREATE PROCEDURE follow_tables() LANGUAGE plpgsql AS $$
DECLARE
    tables regclass[] := ARRAY(SELECT relid FROM pg_partition_tree('events') UNION SELECT 'events');
    t regclass;
    trigger_name name;
BEGIN
    FOR t, trigger_name IN
        SELECT tgrelid, tgname FROM pg_trigger
        WHERE tgfoid IN ('follow_events'::regproc, 'protect_expired_days'::regproc)
          AND tgrelid <> ALL (tables)
    LOOP
        EXECUTE format('DROP TRIGGER %I ON %s', trigger_name, t);
    END LOOP;

    FOR t IN
        SELECT unnest(tables) EXCEPT SELECT tgrelid FROM pg_trigger WHERE tgname = 'rollup_insert'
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
            CALL need_read_committed();
            LOCK TABLE ONLY events IN SHARE MODE;  -- a running rebuild would miss these events
            EXECUTE format('SELECT add_users(day, hll_agg(user_id)) FROM ONLY %s
                            GROUP BY day ORDER BY day', t);
        END IF;
    END LOOP;
END $$;

-- At a stricter level, the snapshot could miss events that others have committed since.
CREATE PROCEDURE need_read_committed() LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'this change to the rollup needs READ COMMITTED'
        USING ERRCODE = 'invalid_transaction_state';
    END IF;
END $$;

-- Does nothing for a command on any other table.
CREATE FUNCTION follow_partitions() RETURNS event_trigger SET search_path FROM CURRENT
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands()
               JOIN pg_trigger ON tgrelid = pg_partition_root(objid::regclass)
               WHERE classid = 'pg_class'::regclass AND tgname = 'rollup_insert') THEN
        CALL follow_tables();
    END IF;
END $$;

-- The event trigger needs a superuser. It comes first, so that without one nothing is set up.
DO $$
BEGIN
    IF pg_partition_root('events') IS NOT NULL THEN
        CREATE EVENT TRIGGER follow_partitions ON ddl_command_end
        WHEN TAG IN ('CREATE TABLE', 'CREATE SCHEMA', 'ALTER TABLE')
        EXECUTE FUNCTION follow_partitions();
    END IF;
    CALL follow_tables();
END $$;
