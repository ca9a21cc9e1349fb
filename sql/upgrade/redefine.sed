# Turns the install script's declarations of postgresql-hll's objects into an update of them.
# Replacing keeps an object's OID, and with it its grants and all that depends on it.

s/^CREATE FUNCTION/CREATE OR REPLACE FUNCTION/
s/^CREATE AGGREGATE/CREATE OR REPLACE AGGREGATE/

# The types, operators and casts are the same in every version.
/^CREATE (TYPE|OPERATOR|CAST) /{
:statement
/;$/!{
N
b statement
}
d
}
