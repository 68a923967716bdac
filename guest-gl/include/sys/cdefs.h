/* What lets C++ use these headers. */
#pragma once

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

#define __FORMAT(kind, format_at, first_at) __attribute__((__format__(kind, format_at, first_at)))
