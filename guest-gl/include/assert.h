/* Assertions. This header may be included again with another NDEBUG. */
#include <sys/cdefs.h>

__BEGIN_DECLS
void __assert_failed(const char *condition, const char *file, int line) __attribute__((__noreturn__));
__END_DECLS

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_failed(#condition, __FILE__, __LINE__))
#endif

#ifndef __cplusplus
#define static_assert _Static_assert
#endif
