/*
 * value_hash_catalog.c
 *		Hashes enums and the reg* types by name, because their OIDs change in a dump and restore.
 */
#include "postgres.h"

#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_ts_config.h"
#include "catalog/pg_ts_dict.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/syscache.h"

#include "pg/value_hash_parts.h"

/* An enum's labels mostly have consecutive even OIDs, so this many of them rarely share a slot. */
#define CACHED_LABELS 256

typedef struct CachedLabel
{
	Oid label;
	uint32 generation;
	uint64 hash;
} CachedLabel;

typedef struct ObjectHasher
{
	ValueHasher base;
	Oid catalog;
} ObjectHasher;

/* Labels' OIDs are unique across enums, so one cache serves the whole session. */
static CachedLabel cached_labels[CACHED_LABELS];

/* Counts changes to pg_enum, from 1 once they are being watched. */
static uint32 label_generation;

static void
forget_labels(Datum argument, int cache, uint32 hash)
{
	label_generation++;
}

static uint64
hash_enum(ValueHasher *hasher, Datum value)
{
	Oid label = DatumGetObjectId(value);
	CachedLabel *cached = &cached_labels[label / 2 % CACHED_LABELS];

	if (unlikely(cached->label != label || cached->generation != label_generation))
	{
		/* Read first: the look-up may itself learn of a change. */
		uint32 generation = label_generation;
		const char *name = DatumGetCString(DirectFunctionCall1(enum_out, value));

		*cached = (CachedLabel){label, generation, hash_of_string(cstring_bytes(name))};
	}
	return cached->hash;
}

ValueHasher *
enum_hasher(void)
{
	if (label_generation == 0)
	{
		CacheRegisterSyscacheCallback(ENUMOID, forget_labels, (Datum) 0);
		label_generation = 1;
	}
	return new_hasher(hash_enum, sizeof(ValueHasher));
}

/* The type's own output would depend on search_path. */
static uint64
hash_object(ValueHasher *base, Datum value)
{
	ObjectAddress address = {((ObjectHasher *) base)->catalog, DatumGetObjectId(value), 0};
	uint64 state = TAG_OBJECT;
	List *names;
	List *arguments;
	ListCell *cell;

	if (getObjectIdentityParts(&address, &names, &arguments, true) == NULL)
		return hash_of_integer(address.objectId);
	names = list_concat(names, arguments);
	foreach (cell, names)
		state = hash_step(state, hash_of_string(cstring_bytes(lfirst(cell))));
	return state;
}

static const struct
{
	Oid type;
	Oid catalog;
} object_types[] = {
	{REGCLASSOID, RelationRelationId},		{REGCOLLATIONOID, CollationRelationId},
	{REGCONFIGOID, TSConfigRelationId},		{REGDICTIONARYOID, TSDictionaryRelationId},
	{REGNAMESPACEOID, NamespaceRelationId}, {REGOPEROID, OperatorRelationId},
	{REGOPERATOROID, OperatorRelationId},	{REGPROCOID, ProcedureRelationId},
	{REGPROCEDUREOID, ProcedureRelationId}, {REGROLEOID, AuthIdRelationId},
	{REGTYPEOID, TypeRelationId},
};

ValueHasher *
object_hasher(Oid type)
{
	for (size_t i = 0; i < lengthof(object_types); i++)
	{
		ObjectHasher *hasher;

		if (object_types[i].type != type)
			continue;
		hasher = new_hasher(hash_object, sizeof(ObjectHasher));
		hasher->catalog = object_types[i].catalog;
		return &hasher->base;
	}
	return NULL;
}
