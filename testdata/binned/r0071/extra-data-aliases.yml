delay: [LAS/MOTOR/DELAY, position]
state: [LAS/MOTOR/DELAY, state]
signal: ["SPB/ADC/1:output", data.signal]
image: ["SPB/ADC/1:output", data.image]
