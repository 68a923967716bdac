; Waits for a batch, and hands it to the first stage.

#include "../common.i"

    .syntax new
    .name gate
    .init_vf_all
    .init_vi_all
    --enter
    --endenter
    --cont
    follow      AFTER_GATE
