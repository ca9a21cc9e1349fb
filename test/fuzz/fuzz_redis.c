#define FORMAT HLC_REDIS
#include "exchange.h"
