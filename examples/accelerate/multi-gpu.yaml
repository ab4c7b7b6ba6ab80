# accelerate launch --config_file examples/accelerate/multi-gpu.yaml -m race4qg_hf train compact
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2  # one for each GPU
main_process_ip: 127.0.0.1
mixed_precision: "no"  # the recipe's training.bf16 decides
