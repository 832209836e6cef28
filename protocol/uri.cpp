#include "protocol/uri.hpp"
