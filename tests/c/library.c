/* The C library. The expected text is what the same program prints with a desktop's. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the compiler from working the answers out itself. */
static const char *opaque(const char *volatile text)
{
    return text;
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void formats(void)
{
    char cut[6];
    printf("[%d|%5d|%-5d|%05d|%+d|%.3d|%u|%hhd]\n", -1, 42, 42, -42, 7, 5, 4000000000u, (signed char)-3);
    printf("[%x|%#X|%#o|%lld|%c|%5s|%-5s|%.2s|%*d|%%]\n", 255, 255, 8, -12345678901234ll, 'q', "ab", "ab", "xyz", 4, 1);
    printf("[%f|%.0f|%8.3f|%e|%.2E]\n", 3.14159, 2.5, -0.0625, 12345.678, 0.00012);
    printf("[%g|%g|%g|%g|%g|%#g]\n", 100000.0, 1e6, 0.0001, 0.00001, 0.0, 1.5);
    printf("%d %s\n", snprintf(cut, sizeof cut, opaque("%d%s"), 1234, "5678"), cut);
}

static void scanning(void)
{
    int a, b, used;
    float x;
    double y;
    char word[16], set[16], *end;
    int count = sscanf(opaque(" 12/0x1f -1.5e2 .25 name abc9"), "%d/%i %f %lf %15s %[a-c]%n", &a, &b, &x, &y, word, set, &used);
    printf("%d: %d %d %g %g %s %s %d\n", count, a, b, x, y, word, set, used);
    printf("%d %d\n", sscanf(opaque(""), "%d", &a), sscanf(opaque("x"), "%d", &a));
    a = strtol(opaque(" -077x"), &end, 0);
    printf("%d %s\n", a, end);
    y = strtod(opaque("1.5e+"), &end);
    printf("%g %s %d\n", y, end, atoi(opaque("99 red")));
}

static void strings(void)
{
    char text[32];
    strcat(strcpy(text, opaque(",a,,bc")), opaque(";d"));
    printf("%s %s %s %d\n", strchr(text, 'b'), strrchr(text, ','), strstr(text, opaque("c;")), (int)strlen(text));
    for (char *part = strtok(text, ",;"); part; part = strtok(NULL, ",;"))
        printf("<%c%s>", toupper(*part), part + 1);
    printf(" %d %d\n", strcmp(opaque("ab"), "abc") < 0, strncmp(opaque("abc"), "abd", 2));
}

static void numbers(void)
{
    int values[9], *grown = calloc(4, sizeof *grown);
    srand(7);
    for (int i = 0; i < 9; i++)
        values[i] = rand() % 1000;
    qsort(values, 9, sizeof *values, by_value);
    for (int i = 0; i < 9; i++)
        printf("%d ", *(int *)bsearch(&values[i], values, 9, sizeof *values, by_value));
    grown[3] = 5;
    grown = realloc(grown, 1 << 20);
    printf("%d %d\n", grown[0], grown[3]);
    free(grown);
    for (volatile float x = -7.3f; x < 100; x += 26.7f) {
        printf("%.4f %.4f %.3f %.2f %.4f ", sinf(x), cosf(x), sqrtf(fabsf(x)), powf(1.05f, x), atan2f(x, 3));
        printf("%g %g %.3f %.3f\n", floorf(x), ceilf(x), fmodf(x, 4), logf(expf(x / 10)));
    }
    printf("%.12f %.12f %.12f\n", sin(atof(opaque("1"))), sqrt(atof(opaque("2"))), pow(atof(opaque("3")), 0.3));
}

static void files(void)
{
    static char block[10000];
    char line[16];
    int number;
    FILE *file = fopen("scratch.txt", "w+");
    fprintf(file, "first\n%d rest\n", 31);
    memset(block, 'z', sizeof block);
    fwrite(block, 1, sizeof block, file);
    rewind(file);
    fputs(fgets(line, sizeof line, file), stdout);
    printf("%d ", fscanf(file, "%d", &number));
    printf("%d %ld ", number, ftell(file));
    ungetc('!', file);
    printf("%c ", fgetc(file));
    fseek(file, -9000, SEEK_END);
    printf("%d ", (int)fread(block, 100, 100, file));
    printf("%d\n", feof(file) != 0);
    fclose(file);
    file = fopen("absent.txt", "r");
    printf("%d %s\n", file == NULL, strerror(errno));
}

static void farewell(void)
{
    puts("farewell");
}

int main(void)
{
    atexit(farewell);
    formats();
    scanning();
    strings();
    numbers();
    files();
    return 0;
}
