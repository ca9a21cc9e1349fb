-- Run on the coordinator, with the psql variables `port_1`, `port_2`, `user` and `password`.

CREATE EXTENSION hll;
CREATE EXTENSION postgres_fdw;

-- `extensions` lets postgres_fdw send hll's functions and aggregates to the shard.
CREATE SERVER shard_1 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host '127.0.0.1', port :'port_1', dbname 'postgres', extensions 'hll');
CREATE SERVER shard_2 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host '127.0.0.1', port :'port_2', dbname 'postgres', extensions 'hll');

CREATE USER MAPPING FOR CURRENT_USER SERVER shard_1 OPTIONS (user :'user', password :'password');
CREATE USER MAPPING FOR CURRENT_USER SERVER shard_2 OPTIONS (user :'user', password :'password');

CREATE FOREIGN TABLE visits_1 (day integer, user_id bigint)
    SERVER shard_1 OPTIONS (table_name 'visits');
CREATE FOREIGN TABLE visits_2 (day integer, user_id bigint)
    SERVER shard_2 OPTIONS (table_name 'visits');

-- Without statistics, the planner expects so few rows that it may fetch them all.
ANALYZE visits_1, visits_2;

CREATE VIEW all_users AS
SELECT hll_union_agg(users) AS users
FROM (SELECT hll_agg(user_id, 12) FROM visits_1
      UNION ALL
      SELECT hll_agg(user_id, 12) FROM visits_2) shards (users);

CREATE VIEW daily_users AS
SELECT day, hll_union_agg(users) AS users
FROM (SELECT day, hll_add_agg(hll_hash_bigint(user_id), 12, 5, -1, 1) FROM visits_1 GROUP BY day
      UNION ALL
      SELECT day, hll_add_agg(hll_hash_bigint(user_id), 12, 5, -1, 1) FROM visits_2 GROUP BY day
     ) shards (day, users)
GROUP BY day;
