#define FORMAT HLC_DATASKETCHES
#include "exchange.h"
