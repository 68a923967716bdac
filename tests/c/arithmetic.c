/* Doubles, long division and rounding. The expected text is what the same program prints on a desktop. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static uint64_t state = 1, digest;

static uint64_t next(void)
{
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static void note(uint64_t bits)
{
    digest = (digest ^ bits ^ digest >> 29) * 0x9e3779b97f4a7c15u;
}

static void report(const char *what)
{
    printf("%s: %016llx\n", what, (unsigned long long)digest);
    digest = 0;
}

static void note_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    note(value != value ? 1 : bits);
}

/* Often with few bits set or clear, so that ties, carries and cancellation are common. */
static double any_double(int exponent)
{
    uint64_t fraction = next(), kind = next() % 5, bits;
    double value;
    fraction = kind == 0 ? fraction << next() % 53 : kind == 1 ? ~(fraction >> (12 + next() % 52)) : kind == 2 ? 0 : fraction;
    bits = (next() & 1) << 63 | (uint64_t)(exponent & 0x7ff) << 52;
    bits |= fraction & 0xfffffffffffffu;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void doubles(void)
{
    static const int edges[] = {0, 1, 2, 53, 63, 64, 511, 512, 1023, 1534, 1535, 2045, 2046, 2047};
    for (int i = 0; i < 30000; i++) {
        int first = i % 3 ? 900 + (int)(next() % 250) : edges[next() % 14];
        int second = i % 2 ? first + (int)(next() % 3) - 1 : i % 4 ? first + (int)(next() % 140) - 70 : edges[next() % 14];
        volatile double a = any_double(first), b = any_double(second);
        note_double(a + b), note_double(a - b), note_double(a * b);
    }
    report("sums and products");
    for (int i = 0; i < 10000; i++) {
        volatile float narrow = any_double(900 + next() % 245);
        note_double(narrow);
    }
    report("floats");
    /* Where the quick product gives way to the plain one, and where floats end. */
    for (int i = 0; i < 10000; i++) {
        static const int limits[] = {767, 768, 1279, 1280};
        volatile double a = any_double(limits[i % 4]), b = any_double(limits[i / 4 % 4]);
        volatile double c = any_double(i % 2 ? 897 + i / 2 % 2 : 1149 + i / 2 % 3);
        volatile float narrow = c;
        note_double(a * b), note_double(narrow);
    }
    report("limits");
    for (int i = 0; i < 40000; i++) {
        int first = i % 4 ? 500 + (int)(next() % 1050) : edges[next() % 14];
        int second = i % 5 ? 500 + (int)(next() % 1050) : edges[next() % 14];
        volatile double a = any_double(first), b = any_double(second);
        note_double(a / b), note_double(sqrt(a)), note_double(sqrt(b * b));
    }
    report("quotients and roots");
}

/* Against the library's tangent, which is worked out another way, and against Pythagoras. */
static void sines(void)
{
    int wrong = 0;
    for (int i = 0; i < 4000; i++) {
        volatile double x = i % 2 ? any_double(1012 + next() % 45) : (i - 2000) * M_PI / 16;
        double s = sin(x), c = cos(x);
        wrong += fabs(s / c - tan(x)) > 8e-16 * fabs(tan(x)) || fabs(s * s + c * c - 1) > 5e-16;
        note((s < 0) + 2 * (c < 0));
        /* These are remembered. */
        wrong += sin(-x) != -s || cos(-x) != c;
    }
    printf("%d wrong; ", wrong);
    report("signs of sines");
}

static void division(void)
{
    for (int i = 0; i < 10000; i++) {
        uint64_t bits = next(), other = next();
        volatile uint64_t a = bits >> next() % 64, b = other >> next() % 64 | 1;
        volatile int64_t c = i & 1 ? -(int64_t)(a / 2) : (int64_t)(a / 2), d = i & 2 ? -(int64_t)b : (int64_t)b;
        note(a / b), note(c / d);
        note(a % b), note(c % d);
    }
    report("quotients");
}

static void copying(void)
{
    static unsigned char from[300] __attribute__((aligned(16))), to[300] __attribute__((aligned(16)));
    for (int i = 0; i < 300; i++)
        from[i] = next();
    for (int i = 0; i < 2000; i++) {
        size_t size = next() % 260, place = next() % 20, start = next() % 20;
        i % 4 ? memcpy(to + place, from + start, size) : memset(to + place, i, size);
        for (int k = 0; k < 300; k += 1 + i % 3)
            note(to[k]);
    }
    report("copies");
}

static void rounding(void)
{
    static volatile float halves[] = {0.5f, 1.5f, 2.5f, -2.5f, 127.5f, 0.49999997f, 8388609.0f}, ten = 10, eight = 8;
    for (int i = 0; i < 7; i++)
        printf("%.0f %ld %.0f, ", roundf(halves[i]), lroundf(halves[i]), rintf(halves[i]));
    printf("%d %d %d\n", (int)log10f(ten * ten * ten), (int)log2f(eight), (int)powf(ten, eight - 5));
}

static void text(void)
{
    static const char *const numbers[] = {"inf", "-Infinity!", "nan", "0x1p4", "0x.8", "0xg", "1e309", "1e-400", "1e", ".5.", "in"};
    int count;
    printf("%a|%.1a|%A|%#.6o|%'d|%n%d\n", 1.5, 1.96875, -0.25, 22, 12, &count, 7);
    printf("%3$s %1$d %2$.1f %1$*4$d\n", count, 2.5, "at", 4);
    for (int i = 0; i < 11; i++) {
        char *end;
        errno = 0;
        double value = strtod(numbers[i], &end);
        printf("%g [%s]%s\n", value, end, errno == ERANGE ? " out of range" : "");
    }
}

static jmp_buf way_out;

static void descend(int depth)
{
    if (depth == 0)
        longjmp(way_out, 5);
    if (depth > 0)
        descend(depth - 1);
}

int main(void)
{
    doubles(), sines(), division(), copying(), rounding(), text();
    if (setjmp(way_out) == 5)
        puts("jumped");
    else
        descend(3);
    static volatile int bits[] = {0, 1, 0x50, -0x7fffffff - 1};
    printf("first bits: %d %d %d %d\n", ffs(bits[0]), ffs(bits[1]), ffs(bits[2]), ffs(bits[3]));
    fclose(fopen("arithmetic.tmp", "w"));
    printf("made again exclusively: %d\n", fopen("arithmetic.tmp", "wx") != NULL);
    return 0;
}
