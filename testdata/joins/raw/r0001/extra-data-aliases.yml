motor: ['HED_EXP/MOTOR/X', position]
frames: ['HED_EXP/CAM/1:output', data.pixels]
