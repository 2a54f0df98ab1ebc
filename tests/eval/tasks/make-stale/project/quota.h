#pragma once

#define MAX_USERS 5
#define MAX_PROJECTS 20
