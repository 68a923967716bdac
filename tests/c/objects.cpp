// Constructors, destructors, virtual calls, new and delete. The expected text is a desktop's.
#include <stdio.h>

struct Noisy {
    const char *name;
    explicit Noisy(const char *name = "element") : name(name) { printf("make %s\n", name); }
    virtual ~Noisy() { printf("end %s\n", name); }
    virtual int sides() const { return 0; }
};

struct Square : Noisy {
    Square() : Noisy("square") {}
    int sides() const override { return 4; }
};

static Noisy first("first"), second("second");

int main()
{
    static Noisy late("late");
    Noisy *volatile shape = new Square;
    printf("%d sides\n", shape->sides());
    delete shape;
    delete[] new Noisy[2];
}
