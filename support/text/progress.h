#include "record/base/progress.h"
