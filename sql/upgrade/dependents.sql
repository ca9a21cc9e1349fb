
-- What the update means for users' objects. This runs as a superuser, so it only reads the catalog
-- and never evaluates one of their expressions. PostgreSQL restores the path after the script.
SET LOCAL search_path = pg_catalog, pg_temp;

-- Make sure that the next block sees every object that will exist when the update commits.
DO $$
DECLARE
    sessions text;
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RAISE 'extension "hll" cannot be updated at this isolation level' USING
            ERRCODE = 'invalid_transaction_state',
            HINT = 'Run the update after BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;

    LOCK TABLE pg_depend IN SHARE MODE;

    SELECT string_agg(DISTINCT coalesce('process ' || pid, 'a prepared transaction'), ', ')
    INTO sessions
    FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE datname = current_database() AND locktype = 'relation' AND granted
        AND mode IN ('ShareLock', 'AccessExclusiveLock') AND pid IS DISTINCT FROM pg_backend_pid();

    IF sessions IS NOT NULL THEN
        RAISE 'extension "hll" cannot be updated while tables or indexes are being defined' USING
            ERRCODE = 'object_in_use',
            DETAIL = format('Such a change is in progress in %s.', sessions),
            HINT = 'Try again when it has ended.';
    END IF;
END
$$;

-- Stop if anything stores or enforces a result that this update changes.
DO $$
DECLARE
    changed_functions CONSTANT name[] := '{hll_cardinality, hll_card_unpacked,
        hll_floor_card_unpacked, hll_ceil_card_unpacked, hll_add, hll_add_rev, hll_union}';
    word_pattern CONSTANT text := '(?:[^[:space:][:punct:]]|_)+';
    first_user_oid CONSTANT oid := 16384;
    objects text;
BEGIN
    WITH RECURSIVE
    member AS (
        SELECT classid, objid
        FROM pg_depend JOIN pg_extension ON refobjid = pg_extension.oid
        WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND extname = 'hll'
    ),
    sketch_type AS (
        SELECT oid FROM pg_type
        WHERE typname = 'hll' AND (tableoid, oid) IN (TABLE member)
        UNION
        SELECT container
        FROM sketch_type JOIN (
            SELECT oid, greatest(typelem, typbasetype) FROM pg_type
            UNION ALL
            SELECT reltype, atttypid FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
            WHERE reltype <> 0
        ) nesting (container, content) ON content = sketch_type.oid
    ),
    routine AS (
        SELECT oid, proname, prosrc, (tableoid, oid) IN (TABLE member) AS ours,
            prosqlbody IS NULL AND prokind <> 'a' AS opaque,
            substring(lower(proname) FROM word_pattern) AS word,
            coalesce(proallargtypes, proargtypes::oid[]) || prorettype AS types
        FROM pg_proc
        WHERE oid >= first_user_oid
    ),
    -- PostgreSQL records no dependencies for a body that is a string, so its words stand in.
    mention AS (
        SELECT DISTINCT oid, (regexp_matches(lower(prosrc), word_pattern, 'g'))[1] AS word
        FROM routine
        WHERE opaque AND NOT ours
    ),
    sketch_word AS (
        SELECT substring(lower(typname) FROM word_pattern) FROM pg_type JOIN sketch_type USING (oid)
        UNION
        SELECT word FROM routine WHERE types && ARRAY(TABLE sketch_type)
    ),
    -- The sign of a call that names no function: an operator, or for a cast nothing at all.
    sketch_symbol AS (
        SELECT symbol
        FROM routine JOIN (
            SELECT oprcode, oprname::text FROM pg_operator
            UNION ALL
            SELECT castfunc, '' FROM pg_cast
        ) notation (oid, symbol) USING (oid)
        WHERE types && ARRAY(TABLE sketch_type) AND (NOT ours OR proname = ANY (changed_functions))
    ),
    changed_routine AS (
        SELECT oid FROM routine WHERE ours AND proname = ANY (changed_functions)
        UNION
        -- Words cannot tell which operators and casts a body applies to a sketch.
        SELECT oid FROM routine
        WHERE opaque AND NOT ours AND (
            types && ARRAY(TABLE sketch_type)
            OR EXISTS (SELECT FROM sketch_symbol WHERE strpos(prosrc, symbol) > 0) AND (
                types && ARRAY(SELECT oid FROM pg_type WHERE typtype = 'p'
                               AND (typname ^@ 'any' OR typname = 'record'))
                OR oid IN (SELECT oid FROM mention WHERE word IN (TABLE sketch_word))))
    ),
    usage (classid, objid, objsubid, refclassid, refobjid) AS (
        SELECT classid, objid, objsubid, refclassid, refobjid FROM pg_depend
        WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_opclass'::regclass)
        UNION ALL
        SELECT 'pg_proc'::regclass, mention.oid, 0, 'pg_proc'::regclass, routine.oid
        FROM mention JOIN routine USING (word)
        UNION ALL
        SELECT pg_opclass.tableoid, pg_opclass.oid, 0, 'pg_proc'::regclass, amproc
        FROM pg_opclass JOIN pg_amproc ON amprocfamily = opcfamily
    ),
    affected (classid, objid, objsubid) AS (
        SELECT 'pg_proc'::regclass::oid, oid, 0 FROM changed_routine
        UNION
        SELECT usage.classid, usage.objid, usage.objsubid
        FROM affected JOIN usage ON (refclassid, refobjid) = (affected.classid, affected.objid)
    ),
    -- An index or a constraint that a partition inherits goes with its parent's.
    keeper (classid, objid, objsubid, description) AS (
        SELECT tableoid, oid, 0, pg_describe_object(tableoid, oid, 0) FROM pg_class
        WHERE relkind IN ('i', 'I') AND NOT relispartition AND oid >= first_user_oid
        UNION ALL
        SELECT tableoid, oid, 0, 'partition key of ' || pg_describe_object(tableoid, oid, 0)
        FROM pg_class WHERE relkind = 'p'
        UNION ALL
        SELECT tableoid, oid, 0,
            pg_describe_object(tableoid, oid, 0)
                || coalesce(' on domain ' || nullif(contypid, 0)::regtype, '')
        FROM pg_constraint WHERE contype = 'c' AND conislocal
        UNION ALL
        SELECT tableoid, oid, 0, pg_describe_object(tableoid, oid, 0) FROM pg_statistic_ext
        UNION ALL
        -- The dependencies are the column's in PostgreSQL 14, and its default's from 15.
        SELECT holder.*, 'generated ' || pg_describe_object('pg_class'::regclass, adrelid, adnum)
        FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum),
            LATERAL (VALUES ('pg_class'::regclass::oid, adrelid, adnum::integer),
                            (pg_attrdef.tableoid, pg_attrdef.oid, 0)) holder
        WHERE attgenerated = 's'
    )
    SELECT string_agg(DISTINCT description, chr(10) ORDER BY description) INTO objects
    FROM affected JOIN keeper USING (classid, objid, objsubid);

    IF objects IS NOT NULL THEN
        RAISE 'cannot update extension "hll" because other objects rely on its old results' USING
            ERRCODE = 'dependent_objects_still_exist',
            DETAIL = objects,
            HINT = 'Version 3.0 changes the figure of hll_cardinality and #, and the result of '
                'hll_add, hll_union and || for NULL. Drop these objects, update, and create them '
                'again. For a partition key, copy the rows to a table without it first.';
    END IF;
END
$$;

-- A stored expression keeps the cast that it was parsed with. It still gives the same results.
DO $$
DECLARE
    objects text;
BEGIN
    -- A cast to a domain has no node for bytea to hll, so every cast to one is suspect. A type
    -- modifier is applied by a function that validates.
    WITH RECURSIVE target (type, format_field) AS (
        SELECT pg_type.oid, 'relabelformat'
        FROM pg_extension JOIN pg_type ON typnamespace = extnamespace
        WHERE extname = 'hll' AND typname = 'hll'
        UNION ALL
        SELECT oid, 'coercionformat' FROM target JOIN pg_type ON typbasetype = type
        WHERE typtypmod = -1
    )
    SELECT string_agg(DISTINCT description, chr(10) ORDER BY description) INTO objects
    FROM (
        SELECT tableoid, oid, concat(ev_qual, ev_action) FROM pg_rewrite
        UNION ALL
        SELECT tableoid, oid, adbin::text FROM pg_attrdef
        UNION ALL
        SELECT tableoid, oid, concat(prosqlbody, proargdefaults) FROM pg_proc
        UNION ALL
        SELECT 'pg_class'::regclass, indexrelid, concat(indexprs, indpred) FROM pg_index
    ) expression (classid, objid, tree),
        pg_describe_object(classid, objid, 0) description,
        target
    WHERE strpos(tree,
        format(':resulttype %s :resulttypmod -1 :resultcollid 0 :%s 1', type, format_field)) > 0;

    IF objects IS NOT NULL THEN
        RAISE WARNING 'some objects may keep the old cast from bytea to hll, which checks nothing'
        USING
            DETAIL = objects,
            HINT = 'Define them again, unchanged, to get the cast that validates. '
                'Until then, new queries do not match such an index.';
    END IF;
END
$$;
