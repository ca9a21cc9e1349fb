-- postgresql-hll's cast has no function, so it checks nothing. No object depends on such a cast.
DROP CAST (bytea AS hll);

