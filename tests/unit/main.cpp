// Catch2 3 links its own main and ignores this macro.
#define CATCH_CONFIG_MAIN
#include "tests/unit/catch.hpp"
