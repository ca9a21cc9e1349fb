-- How far the audiences of several channels overlap, from one sketch for each.

CREATE TABLE impressions AS
SELECT channel, generate_series(first_user, last_user) AS user_id
FROM (VALUES ('email', 1, 30000), ('search', 15001, 60000), ('social', 20001, 40000),
             ('podcast', 59001, 64000)) channels(channel, first_user, last_user);

CREATE TABLE audiences AS
SELECT channel, hll_agg(user_id, 14) AS users FROM impressions GROUP BY channel;

-- A lower bound of 0 says that the sketches cannot tell this overlap from none.
CREATE VIEW overlap_matrix AS
SELECT a.channel AS a, b.channel AS b, shared, shared_lower AS at_least, shared_upper AS at_most,
       round(hll_jaccard(a.users, b.users)::numeric, 3) AS jaccard
FROM audiences a JOIN audiences b ON a.channel < b.channel,
     hll_overlap(a.users, b.users);

SELECT * FROM overlap_matrix ORDER BY a, b;

-- Reached on all of three channels: 10,000.
SELECT in_all, abs(in_all - 10000) < 300 AS ok
FROM (SELECT hll_intersection_count(VARIADIC array_agg(users)) AS in_all
      FROM audiences WHERE channel IN ('email', 'search', 'social')) t;

-- Reached by search alone: 19,000. Unite first, then compare.
SELECT search_alone, abs(search_alone - 19000) < 500 AS ok
FROM (SELECT hll_difference_count(hll_union_agg(users) FILTER (WHERE channel = 'search'),
                                  hll_union_agg(users) FILTER (WHERE channel <> 'search'))
      FROM audiences) t(search_alone);

-- Every cell is within 300 users, 1% of a typical audience, of the exact overlap.
SELECT bool_and(abs(shared - exact) < 300) AS ok
FROM overlap_matrix,
     LATERAL (SELECT count(*) AS exact
              FROM (SELECT user_id FROM impressions WHERE channel = a
                    INTERSECT SELECT user_id FROM impressions WHERE channel = b) both_channels) t;
