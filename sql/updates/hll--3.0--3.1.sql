\echo Use "ALTER EXTENSION hll UPDATE TO '3.1'" to load this file. \quit

-- Changes to the parts that 3.0 has.

-- Equality, order and hashing no longer depend on hll.max_sparse.
CREATE OR REPLACE FUNCTION hll_eq(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_equal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_ne(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_unequal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_lt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_le(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_ge(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_gt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_cmp(hll, hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_index_hash(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_index_hash_extended(hll, bigint) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hll_sortsupport(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_sortsupport(internal) IS 'sort support';
ALTER OPERATOR FAMILY hll_ops USING btree ADD FUNCTION 2 (hll, hll) hll_sortsupport(internal);

-- This runs as a superuser, with the owner's objects on the path. Unqualified, their own
-- = (oid, regclass) would be a better match than PostgreSQL's.
DO $$
DECLARE
    objects pg_catalog.text;
BEGIN
    SELECT pg_catalog.string_agg(DISTINCT pg_catalog.pg_describe_object(classid, objid, 0), E'\n')
    INTO objects
    FROM pg_catalog.pg_depend JOIN pg_catalog.pg_opclass ON pg_opclass.oid = refobjid
    WHERE refclassid OPERATOR(pg_catalog.=) 'pg_catalog.pg_opclass'::pg_catalog.regclass
      AND classid OPERATOR(pg_catalog.=) 'pg_catalog.pg_class'::pg_catalog.regclass
      AND opcintype OPERATOR(pg_catalog.=) 'hll'::pg_catalog.regtype;
    IF objects IS NOT NULL THEN
        RAISE WARNING 'objects that order or hash sketches may need to be rebuilt' USING
            DETAIL = objects,
            HINT = 'Nothing changes for sketches written with the default hll.max_sparse. If a '
                'classic sketch was written with another value, or by another program, REINDEX '
                'each index and reload each partitioned table.';
    END IF;
END $$;

CREATE FUNCTION hll_may_contain(sketch hll, value anyelement) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_may_contain_value' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_may_contain(hll, anyelement)
    IS 'false if the value is certainly not in the set';

-- The new objects, as the install script has them.
\ir ../install/60-theta.sql
\ir ../install/70-bloom.sql
\ir ../install/72-freq.sql
\ir ../install/90-count-error.sql
\ir ../install/92-citus.sql
\ir ../install/80-index.sql
