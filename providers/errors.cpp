#include "providers/errors.hpp"
