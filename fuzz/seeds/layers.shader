a
{
    cull none
    polygonOffset
    deformVertexes wave 100 sin 0 1 0 1
    deformVertexes autosprite2
    { map $lightmap }
    { map sound
      blendFunc filter
      tcMod scroll 1 2
      tcMod scale 2 2
      tcMod rotate 30 }
    { animMap 5 sound.jpg sound
      blendFunc gl_src_alpha gl_one
      rgbGen wave square 0 1 0 2
      alphaGen const 0.5
      tcGen environment }
}
b
{
    fogParms ( 0.5 0.5 1 ) 256
    skyParms box 256 -
    { clampMap sound
      alphaFunc GE128
      tcGen vector ( 1 0 0 ) ( 0 1 0 ) }
}
