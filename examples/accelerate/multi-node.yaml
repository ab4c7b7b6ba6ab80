# On each machine, with output_dir on a file system that they share:
# accelerate launch --config_file examples/accelerate/multi-node.yaml --machine_rank RANK \
#     --main_process_ip ADDRESS_OF_RANK_0 -m race4qg_hf train compact output_dir=SHARED
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 8  # one for each GPU, over all the machines
main_process_port: 29500
rdzv_backend: static
same_network: true
mixed_precision: "no"  # the recipe's training.bf16 decides
