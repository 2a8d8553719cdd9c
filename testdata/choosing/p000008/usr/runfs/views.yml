loop: aliases/loop
ping: aliases/camera/@where=ping,0:
typo: sources/LAB/CAM/1:output/data.pixles
axis: aliases/camera/@roi=9
outside: ../../etc
late: [aliases, delay]
