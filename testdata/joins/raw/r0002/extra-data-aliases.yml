motor: ['HED_EXP/GAUGE/P', pressure]
gauge: HED_EXP/GAUGE/P
