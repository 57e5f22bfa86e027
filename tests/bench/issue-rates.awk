# Reads a GPU's assembly, and prints a table row: for each width, the best share of multiply-adds in
# a kernel's hot loop. That is the longest stretch from a label to a branch back to it.

function end_kernel() {
    if (longest && share > best[width]) best[width] = share
    longest = 0
    split("", issued_at)
}

/^(compute_[0-9_]+:|\/\/\.kernel compute_)/ {
    end_kernel()
    split($0, words, "_")
    width = words[2]
}

{ sub(/(;|\/\/).*/, "") }

/^[.A-Za-z0-9_]+:/ {
    label = substr($1, 1, length($1) - 1)
    issued_at[label] = issued
    useful_at[label] = useful
    next
}

# AMD's scalar instructions issue beside the others.
vendor == "amd" && $1 ~ /^v_/ {
    issued++
    useful += gsub(/v_(dual_)?(fma|fmac|mad|mac)_f32/, "&") + 2 * ($1 == "v_pk_fma_f32")
}
vendor == "nvidia" && /\/\*[0-9a-f]+\*\/ +[^ ]/ { issued++; useful += /FFMA/ }
vendor == "intel" && NF { issued++; useful += / mad / }

/s_cbranch|BRA|jmpi|while|goto/ {
    count = split($0, words, /[ \t`()]+/)
    for (i = 1; i <= count; i++) {
        if (words[i] in issued_at && issued - issued_at[words[i]] > longest) {
            longest = issued - issued_at[words[i]]
            share = (useful - useful_at[words[i]]) / longest / slots
        }
    }
}

END {
    end_kernel()
    printf "| %s |", chip
    for (width = 1; width <= 16; width *= 2) printf " %.1f |", 100 * best[width]
    print ""
}
