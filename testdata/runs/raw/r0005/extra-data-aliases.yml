Det: LAB_DET/DET/0CH0:xtdf
gas_trace: [LAB/XGM/MAIN:output, data.intensity]
LAB/MOTOR/X:
  x: position
