/* Invariants of libretick. They are checked only with -DRETICK_DEBUG, since a shipped game must
 * never be stopped by its recorder. What a game or a log can get wrong is an error instead. */
#ifndef RTK_ASSERT_H
#define RTK_ASSERT_H

#if defined(RETICK_DEBUG)
#include <assert.h>
#define RTK_ASSERT(holds) assert(holds)
#else
#define RTK_ASSERT(holds) ((void)sizeof(holds))
#endif

#endif
