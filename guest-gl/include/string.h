/* Strings and blocks of memory. */
#pragma once

#include <stddef.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

void *memcpy(void *place, const void *data, size_t size);
void *memmove(void *place, const void *data, size_t size);
void *memset(void *place, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
void bzero(void *place, size_t size);
void bcopy(const void *data, void *place, size_t size);
int ffs(int bits);
void *memchr(const void *data, int byte, size_t size);

size_t strlen(const char *text);
size_t strnlen(const char *text, size_t most);
int strcoll(const char *a, const char *b);
size_t strxfrm(char *place, const char *text, size_t size);
int strcmp(const char *a, const char *b);
int strncmp(const char *a, const char *b, size_t most);
int strcasecmp(const char *a, const char *b);
int strncasecmp(const char *a, const char *b, size_t most);

char *strcpy(char *place, const char *text);
char *stpcpy(char *place, const char *text);
char *strncpy(char *place, const char *text, size_t size);
char *strcat(char *place, const char *text);
char *strncat(char *place, const char *text, size_t most);
char *strdup(const char *text);
char *strndup(const char *text, size_t most);

char *strchr(const char *text, int byte);
char *strrchr(const char *text, int byte);
char *strstr(const char *text, const char *part);
char *strpbrk(const char *text, const char *set);
size_t strspn(const char *text, const char *set);
size_t strcspn(const char *text, const char *set);
char *strtok(char *text, const char *separators);
char *strtok_r(char *text, const char *separators, char **rest);
char *strerror(int code);
int strerror_r(int code, char *place, size_t size);

__END_DECLS
