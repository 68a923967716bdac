; Makes a row of points, projects each, and stores it in fixed point. Nothing is drawn.

#define POINTS 512

    loi         0.37
    addi        step, vf00, i
    loi         -2.9
    muli        point, step, i
    mulz        across, point, step[z]
    mr32        up, across
    mr32        forward, up
    iaddiu      out, vi00, 0
    iaddiu      end, vi00, POINTS
each:
    --LoopCS 1,0
    add.xyz     point, point, step
    mul         acc, across, point[x]
    madd        acc, up, point[y]
    madd        seen, forward, point[z]
    div         q, vf00[w], seen[w]
    mul.xyz     flat, seen, q
    ftoi4.xyz   fixed, flat
    sq.xyz      fixed, 0(out)
    iaddiu      out, out, 1
    ibne        out, end, each
