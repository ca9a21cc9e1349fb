-- Run on each shard, with the psql variable `shard` set to 1 or 2.

CREATE EXTENSION hll;

CREATE TABLE visits (day integer, user_id bigint);

-- Half of each shard's users visit the other too, so adding up two counts would be wrong.
INSERT INTO visits
SELECT i % 7, i % 40000 + :shard * 20000 FROM generate_series(1, 100000) i;
