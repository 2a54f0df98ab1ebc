#include "plan.h"

int project_limit(void) { return MAX_PROJECTS; }
