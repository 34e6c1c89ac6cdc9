from experiments.tune_pid.command import tune

if __name__ == "__main__":
    tune()
