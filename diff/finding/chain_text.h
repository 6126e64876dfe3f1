/* A root and its chain in words. Each sentence starts without a capital, and has no full stop. */
#ifndef RTK_CHAIN_TEXT_H
#define RTK_CHAIN_TEXT_H

#include "diff/finding/chain.h"
#include "record/base/bytes.h"

void rtk_put_root_sentence(rtk_buffer *out, const rtk_root *root);
void rtk_put_step_sentence(rtk_buffer *out, const rtk_chain_step *step);

/* What to do about a root; null where the line says it all. */
const char *rtk_root_advice(const rtk_root *root);

/* The names that JSON uses. RTK_ROOT_NONE gives null. */
const char *rtk_root_kind_name(rtk_root_kind kind);
const char *rtk_chain_side_name(rtk_chain_side side);

#endif
