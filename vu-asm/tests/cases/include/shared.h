#pragma once
#define LIGHTS 3
typedef struct {
    float x, y;
} Point;
extern int count;
#define POINT_SIZE 2
