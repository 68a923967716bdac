; Texture coordinates. The EE folds the texture matrix and the linear modes into two matrices.

    load_matrix from_given, TEXGEN
    load_matrix from_position, TEXGEN+4
    each_vertex linear_texgen
    lq          given, TEXCOORD(vertex)
    lq.xyz      position, POSITION(vertex)
    lq.w        normal, NORMAL(vertex)
    transform   kept, from_given, given, given
    transform   made, from_position, position, normal
    add.xyz     texcoord, kept, made
    sq.xyz      texcoord, TEXCOORD(vertex)
    next_vertex linear_texgen

    unless      stages, STAGE_SPHERE_MAP, texgen_done
    lq.xyz      from_sphere[0], TEXGEN+8(vi00)
    lq.xyz      from_sphere[1], TEXGEN+9(vi00)
    mr32.xyz    forward, vf00
    each_vertex sphere_map
    lq.xyz      eye, EYE(work)
    lq.xyz      normal, NORMAL(vertex)
    normalize   sight, eye
    dot         cosine, sight, normal
    add.x       cosine, cosine, cosine
    adda.xyz    acc, sight, forward
    msubx.xyz   mirrored, normal, cosine[x]
    normalize   on_sphere, mirrored
    lq.xyz      given, TEXCOORD(vertex)
    mulaw.xyz   acc, given, vf00[w]
    maddax.xyz  acc, from_sphere[0], on_sphere[x]
    maddy.xyz   texcoord, from_sphere[1], on_sphere[y]
    sq.xyz      texcoord, TEXCOORD(vertex)
    next_vertex sphere_map
