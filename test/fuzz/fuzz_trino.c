#define FORMAT HLC_TRINO
#include "exchange.h"
