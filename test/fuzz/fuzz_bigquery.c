#define FORMAT HLC_BIGQUERY
#include "exchange.h"
