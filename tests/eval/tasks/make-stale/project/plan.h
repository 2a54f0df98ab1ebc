#pragma once

#include "quota.h"

int project_limit(void);
