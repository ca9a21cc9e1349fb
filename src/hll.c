/*
 * hll.c
 *		Loads the extension.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "pg/compat.h"
#include "pg/force_groupagg.h"
#include "pg/settings.h"
#include "scan/scan.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	settings_init();
	force_groupagg_init();
	scan_init();
	MarkGUCPrefixReserved("hll");
}
